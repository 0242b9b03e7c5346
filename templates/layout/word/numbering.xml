{# A definition for each list, so that each starts again from 1. #}
<w:numbering xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">
{% for tag in lists %}
<w:abstractNum w:abstractNumId="{{ loop.index }}">
  {% for level in range(3) %}
  <w:lvl w:ilvl="{{ level }}">
    <w:start w:val="1"/>
    <w:numFmt w:val="{{ 'decimal' if tag == 'ol' else 'bullet' }}"/>
    <w:lvlText w:val="{{ '%' ~ (level + 1) ~ '.' if tag == 'ol' else '•' }}"/>
    <w:pPr><w:ind w:left="{{ twips(20 * (level + 1)) }}" w:hanging="{{ twips(18 if tag == 'ol' else 12) }}"/></w:pPr>
  </w:lvl>
  {% endfor %}
</w:abstractNum>
{% endfor %}
{% for tag in lists %}
<w:num w:numId="{{ loop.index }}"><w:abstractNumId w:val="{{ loop.index }}"/></w:num>
{% endfor %}
</w:numbering>
