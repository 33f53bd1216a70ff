"""An empty Word file with our page and styles."""

import re

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml.ns import qn
from docx.shared import Cm, Pt, RGBColor

from ksweep.report.render.word.elements import add_field

_PAGE_WIDTH = 21
_PAGE_HEIGHT = 29.7
TEXT_WIDTH = 16.6
"""In centimetres, on A4."""
CODE_FONT = "Consolas"
_CURRENT_WORD = "15"
_SHARED_MARKS = re.compile("[“”‘’…—·]")
_OUR_STYLES = ("Note", "Cell", "Code")
_FONT_SIZES = {
    "Normal": 10.5,
    "Title": 22,
    "Heading 1": 15,
    "Heading 2": 12.5,
    "Heading 3": 10.5,
    "Caption": 9.5,
    "Note": 9,
    "Cell": 8.5,
    "Code": 8.5,
}
_SPACING = {"Normal": (0, 6), "Cell": (2, 2), "Note": (3, 10), "Caption": (8, 3)}
"""Points before and after a paragraph."""


def _set_page(document: Document) -> None:
    page = document.sections[0]
    page.page_width = Cm(_PAGE_WIDTH)
    page.page_height = Cm(_PAGE_HEIGHT)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm((_PAGE_WIDTH - TEXT_WIDTH) / 2)
    footer = page.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    add_field(footer, "PAGE", 1)


def _set_styles(document: Document) -> None:
    styles = document.styles
    for name in _OUR_STYLES:
        styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
    for name, size in _FONT_SIZES.items():
        style = styles[name]
        fonts = style.element.get_or_add_rPr().get_or_add_rFonts()
        fonts.attrib.clear()  # a theme font would override ours
        style.font.name = CODE_FONT if name == "Code" else "Times New Roman"
        style.font.size = Pt(size)
        style.font.color.rgb = RGBColor(0, 0, 0)
        fonts.set(qn("w:eastAsia"), "SimHei" if name.startswith(("Title", "Heading")) else "SimSun")
    for name, (before, after) in _SPACING.items():
        styles[name].paragraph_format.space_before = Pt(before)
        styles[name].paragraph_format.space_after = Pt(after)
    styles["Cell"].paragraph_format.line_spacing = 1


def _set_settings(document: Document) -> None:
    """python-docx's template is one of Word 2010, with Japanese as its East Asian language."""
    settings = document.settings.element
    for mode in settings.xpath(".//w:compatSetting[@w:name='compatibilityMode']"):
        mode.set(qn("w:val"), _CURRENT_WORD)
    for languages in settings.xpath("w:themeFontLang"):
        languages.set(qn("w:eastAsia"), "zh-CN")


def set_language(document: Document, language: str) -> None:
    """Of a finished document. Word takes quotation marks and dashes for Latin unless their run says otherwise."""
    for languages in document.styles.element.xpath(".//w:lang"):
        languages.set(qn("w:eastAsia"), "zh-CN")
        languages.set(qn("w:val"), "en-US" if language == "zh" else "en-GB")
    if language != "zh":
        return
    for run in document.element.xpath("//w:r[w:t]"):
        if _SHARED_MARKS.search(run.text):
            run.get_or_add_rPr().get_or_add_rFonts().set(qn("w:hint"), "eastAsia")


def new_document(title: str) -> Document:
    document = docx.Document()
    _set_page(document)
    _set_styles(document)
    _set_settings(document)
    about = document.core_properties
    about.title = title[:255]
    about.author = ""
    about.comments = ""
    return document


def new_paper(title: str, indented: bool) -> Document:
    """With the plain look of a term paper. Chinese paragraphs are `indented` by two characters."""
    document = new_document(title)
    styles = document.styles
    for name in ("Abstract", "Reference"):
        styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
    for rule in styles["Title"].element.xpath(".//w:pBdr"):
        rule.getparent().remove(rule)
    styles["Title"].font.size = Pt(18)
    for name in ("Title", "Caption"):
        styles[name].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.CENTER
    for name in ("Body Text", "Abstract"):
        styles[name].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.JUSTIFY
    if indented:
        styles["Body Text"].paragraph_format.first_line_indent = Pt(2 * _FONT_SIZES["Normal"])
    abstract = styles["Abstract"].paragraph_format
    abstract.left_indent = abstract.right_indent = Cm(0.8)
    reference = styles["Reference"].paragraph_format
    reference.left_indent = Cm(0.9)
    reference.first_line_indent = Cm(-0.9)
    reference.space_after = Pt(2)
    return document
