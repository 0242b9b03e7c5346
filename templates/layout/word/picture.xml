{# DrawingML counts 36,000 units to the millimetre. #}
{% set size %}cx="{{ (36000 * picture.width) | int }}" cy="{{ (36000 * picture.height) | int }}"{% endset %}
<w:r><w:rPr><w:position w:val="{{ (-2 * picture.depth) | round | int }}"/></w:rPr><w:drawing>
<wp:inline distL="0" distR="0">
  <wp:extent {{ size }}/>
  <wp:docPr id="{{ id }}" name="Picture {{ id }}" descr="{{ alt }}"/>
  <wp:cNvGraphicFramePr>
    <a:graphicFrameLocks xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main" noChangeAspect="1"/>
  </wp:cNvGraphicFramePr>
  <a:graphic xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main">
    <a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/picture">
      <pic:pic xmlns:pic="http://schemas.openxmlformats.org/drawingml/2006/picture">
        <pic:nvPicPr><pic:cNvPr id="0" name="{{ image }}.png"/><pic:cNvPicPr/></pic:nvPicPr>
        <pic:blipFill><a:blip r:embed="{{ image }}"/><a:stretch><a:fillRect/></a:stretch></pic:blipFill>
        <pic:spPr><a:xfrm><a:off x="0" y="0"/><a:ext {{ size }}/></a:xfrm><a:prstGeom prst="rect"/></pic:spPr>
      </pic:pic>
    </a:graphicData>
  </a:graphic>
</wp:inline>
</w:drawing></w:r>
