{# Only Word knows its own page breaks, so it fills in the contents' page numbers on opening. #}
<w:settings xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">
<w:updateFields w:val="true"/>
<w:compat>
  <w:compatSetting w:name="compatibilityMode" w:uri="http://schemas.microsoft.com/office/word" w:val="15"/>
</w:compat>
<w:doNotAutoCompressPictures/>
</w:settings>
