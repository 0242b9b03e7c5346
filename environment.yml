# Python and Pango, which pip cannot install, from conda-forge. See docs/installation.md.
name: chainqual
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - pango
  - pip
  - pip:
      - .
