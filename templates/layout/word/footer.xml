<w:ftr xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">
<w:p>
  <w:pPr><w:pStyle w:val="Footer"/></w:pPr>
  <w:r><w:t>{{ page.sponsor }}</w:t><w:tab/><w:t xml:space="preserve">{{ page.mark }}&#x2003;&#x2003;Page </w:t></w:r>
  <w:fldSimple w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple>
  <w:r><w:t xml:space="preserve"> of </w:t></w:r>
  <w:fldSimple w:instr="NUMPAGES"><w:r><w:t>1</w:t></w:r></w:fldSimple>
</w:p>
</w:ftr>
