"""The groups of countries that the World Bank, the OECD, Eurostat and the UN list among the countries."""

import re

from ksweep_steps.table.roles import words_of

_CONTINENTS = (
    r"((north|northern|south|southern|east|eastern|west|western|central|middle|south eastern|sub saharan) )?"
    r"(asia|europe|america|americas)|((north|northern|southern|east|eastern|west|western|middle|sub saharan) )?africa"
    r"|oceania"
)
_REGIONS = (
    r"africa (eastern|western) (and )?\w+|arab world|central europe (and )?the baltics|east asia (and )?pacific"
    r"|europe (and )?central asia|latin america (and )?(the )?caribbean|middle east (and )?north africa.*"
)
_NAMES = re.compile(
    rf"({_CONTINENTS}|{_REGIONS})( (excluding|ida|ibrd|un|who|wb|fao)( .*)?)?"
    r"|world( total)?|global|(high|low|middle|(lower|upper|low|low and) middle) income( countries| economies)?"
    r"|(non )?oecd( .*)?|euro (area|zone)( .*)?|eurozone|european union( .*)?|(eu|ea) ?\d\d( \d{4})?|eu|g ?(7|20)|brics"
    r"|(\w+ )*small states|(early|late|pre|post) demographic dividend|fragile and conflict.*|heavily indebted poor.*"
    r"|least developed countries.*|ibrd only|ida (only|blend|total|ibrd total)|not classified"
    r"|世界|全球|全世界|欧盟|欧洲联盟|欧元区|经合组织.*|阿拉伯联盟国家|[高中低等]+收入(国家)?|[亚欧非]洲|[南北]美洲?|大洋洲|南亚"
    r"|(东亚与太平洋|欧洲与中亚|拉丁美洲与加勒比|中东与北非|撒哈拉以南非洲).*|最不发达国家.*|重债穷国.*"
)
_CODES = re.compile(
    r"AFE|AFW|ARB|CEB|CSS|EAP|EAR|EAS|ECA|ECS|EMU|EUU|FCS|HIC|HPC|IBD|IBT|IDA|IDB|IDX|INX|LAC|LCN|LDC|LIC|LMC|LMY|LTE"
    r"|MEA|MIC|MNA|NAC|OED|OSS|PRE|PSS|PST|SAS|SSA|SSF|SST|TEA|TEC|TLA|TMN|TSA|TSS|UMC|WLD|OAVG"
)
_WELL_KNOWN = re.compile(
    r"france|germany|italy|spain|japan|china|india|brazil|canada|mexico|australia|kenya|nigeria|poland|sweden|chile"
    r"|fra|deu|ita|esp|jpn|chn|bra|mex|aus|法国|德国|日本|中国|印度|巴西|美国|英国"
)
_FEWEST_SIGNS = 3
_MOST_GROUPS = 0.5


def groups_among(names: list[str], *, called_countries: bool) -> list[str]:
    """Those of these distinct names that are groups of countries, if the others are countries."""
    plain = {name: words_of(name) for name in names}
    groups = [name for name in names if _NAMES.fullmatch(plain[name]) or _CODES.fullmatch(name)]
    well_known = sum(bool(_WELL_KNOWN.fullmatch(words)) for words in plain.values())
    has_world = any(plain[name] in ("world", "世界") for name in groups)
    of_countries = called_countries or well_known >= _FEWEST_SIGNS or (has_world and len(groups) >= _FEWEST_SIGNS)
    return groups if of_countries and len(groups) < _MOST_GROUPS * len(names) else []
