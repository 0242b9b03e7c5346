{# Word's styles, with the sizes and spaces of print.css. Times New Roman has STIX's widths. #}
{% macro paragraph(id, name, size, before=0, after=0, bold=false, keep=false, outline=none) %}
<w:style w:type="paragraph" w:styleId="{{ id }}">
  <w:name w:val="{{ name }}"/><w:basedOn w:val="Normal"/>
  {% if outline is not none %}<w:next w:val="BodyText"/>{% endif %}
  <w:qFormat/>
  <w:pPr>
    {% if keep %}<w:keepNext/><w:keepLines/>{% endif %}
    <w:spacing w:before="{{ twips(before) }}" w:after="{{ twips(after) }}"/>
    {{ caller() if caller is defined }}
    {% if outline is not none %}<w:outlineLvl w:val="{{ outline }}"/>{% endif %}
  </w:pPr>
  <w:rPr>{% if bold %}<w:b/>{% endif %}<w:sz w:val="{{ (2 * size) | int }}"/></w:rPr>
</w:style>
{% endmacro %}

{% macro tabbed(id, name, size, before=0, indent=0, leader="dot") %}
<w:style w:type="paragraph" w:styleId="{{ id }}">
  <w:name w:val="{{ name }}"/><w:basedOn w:val="Normal"/>
  <w:pPr>
    {% if id == "Header" %}
    <w:pBdr><w:bottom w:val="single" w:sz="4" w:space="2" w:color="808080"/></w:pBdr>
    {% endif %}
    <w:tabs><w:tab w:val="right" w:leader="{{ leader }}" w:pos="{{ twips(geometry.TEXT_WIDTH) }}"/></w:tabs>
    <w:spacing w:before="{{ twips(before) }}"/><w:ind w:left="{{ twips(indent) }}"/>
  </w:pPr>
  <w:rPr><w:sz w:val="{{ 2 * size }}"/></w:rPr>
</w:style>
{% endmacro %}

{% macro table(id, sides, line, eighths, colour, across, down) %}
<w:style w:type="table" w:customStyle="1" w:styleId="{{ id }}">
  <w:name w:val="{{ id }}"/>
  <w:tblPr>
    <w:tblBorders>
      {% for side in sides %}<w:{{ side }} w:val="{{ line }}" w:sz="{{ eighths }}" w:color="{{ colour }}"/>{% endfor %}
    </w:tblBorders>
    <w:tblCellMar>
      {% for side, space in (("top", down), ("left", across), ("bottom", down), ("right", across)) %}
      <w:{{ side }} w:w="{{ twips(space) }}" w:type="dxa"/>
      {% endfor %}
    </w:tblCellMar>
  </w:tblPr>
</w:style>
{% endmacro %}

{% set other = fonts[0] if fonts else "Times New Roman" %}
{% set frame = ("top", "left", "bottom", "right") %}
<w:styles xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">
<w:docDefaults>
  <w:rPrDefault><w:rPr>
    <w:rFonts w:ascii="Times New Roman" w:hAnsi="Times New Roman" w:eastAsia="{{ other }}" w:cs="{{ other }}"/>
    <w:sz w:val="24"/><w:lang w:val="en-GB"/>
  </w:rPr></w:rPrDefault>
  <w:pPrDefault><w:pPr><w:widowControl/><w:spacing w:line="264" w:lineRule="auto"/></w:pPr></w:pPrDefault>
</w:docDefaults>
<w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:name w:val="Normal"/><w:qFormat/></w:style>
<w:style w:type="character" w:default="1" w:styleId="DefaultParagraphFont"><w:name w:val="Default Paragraph Font"/></w:style>
<w:style w:type="table" w:default="1" w:styleId="TableNormal"><w:name w:val="Normal Table"/></w:style>
{{ paragraph("BodyText", "Body Text", 12, after=7) }}
{{ paragraph("Title", "Title", 22, after=6, bold=true) }}
{{ paragraph("Subtitle", "Subtitle", 13, after=4) }}
{{ paragraph("Heading1", "heading 1", 15, 20, 8, bold=true, keep=true, outline=0) }}
{{ paragraph("Heading2", "heading 2", 13, 14, 6, bold=true, keep=true, outline=1) }}
{{ paragraph("Heading3", "heading 3", 12, 8, 3, bold=true, keep=true, outline=2) }}
{{ paragraph("Verdict", "Verdict", 15, 4, 6, bold=true) }}
{{ paragraph("ListBullet", "List Bullet", 12, after=4) }}
{{ paragraph("ListNumber", "List Number", 12, after=4) }}
{{ paragraph("Caption", "caption", 10, 6, 6) }}
{{ paragraph("Note", "Note", 10, 4, 6) }}
{{ paragraph("TableText", "Table Text", tables.TABLE_SIZE) }}
{{ paragraph("TableHeading", "Table Heading", tables.TABLE_SIZE, bold=true) }}
{# Word joins two tables that touch, and has no space after a table. #}
{{ paragraph("Gap", "Gap", 4) }}
{% call paragraph("Figure", "Figure", 12, before=8, keep=true) %}<w:jc w:val="center"/>{% endcall %}
{% call paragraph("Formula", "Formula", 12, 2, 10) %}<w:jc w:val="center"/>{% endcall %}
{{ paragraph("TOCHeading", "TOC Heading", 13, 12, 4, bold=true, keep=true) }}
{{ tabbed("TOC1", "toc 1", 10, before=2) }}
{{ tabbed("TOC2", "toc 2", 10, indent=14) }}
{{ tabbed("TableofFigures", "table of figures", 10, before=1.5) }}
{{ tabbed("Header", "header", geometry.RUNNING_SIZE, leader="none") }}
{{ tabbed("Footer", "footer", geometry.RUNNING_SIZE, leader="none") }}
<w:style w:type="character" w:customStyle="1" w:styleId="InlineCode">
  <w:name w:val="Inline Code"/><w:basedOn w:val="DefaultParagraphFont"/>
  <w:rPr><w:rFonts w:ascii="Courier New" w:hAnsi="Courier New"/><w:noProof/></w:rPr>
</w:style>
{{ table("Ruled", ("top", "bottom"), "single", 8, "000000", tables.CELL_PADDING, 2) }}
{{ table("Facts", ("top", "bottom"), "single", 4, "808080", tables.CELL_PADDING, 2) }}
{{ table("Verdict-good", frame, "single", 6, "1C6B47", 12, 3) }}
{{ table("Verdict-bad", frame, "single", 18, "9B1C1C", 12, 3) }}
{{ table("Verdict-open", frame, "dashed", 12, "7A5A00", 12, 3) }}
</w:styles>
