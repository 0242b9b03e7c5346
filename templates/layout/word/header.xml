<w:hdr xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">
<w:p>
  <w:pPr><w:pStyle w:val="Header"/></w:pPr>
  <w:r><w:t>{{ page.protocol }}</w:t><w:tab/><w:t>{{ page.title }}</w:t></w:r>
</w:p>
</w:hdr>
