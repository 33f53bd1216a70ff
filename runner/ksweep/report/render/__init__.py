"""The blocks of a report as a page, a Word file, a workbook and images."""
