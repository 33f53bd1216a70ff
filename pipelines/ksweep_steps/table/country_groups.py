"""The groups of countries that the World Bank, the OECD, Eurostat and the UN list among the countries."""

import re

from ksweep_steps.names import words_of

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
    r"|(very high|high|medium|low) human development|arab states|developing countries|([东中西]部|东北)地区"
)
_CODES = re.compile(
    r"AFE|AFW|ARB|CEB|CSS|EAP|EAR|EAS|ECA|ECS|EMU|EUU|FCS|HIC|HPC|IBD|IBT|IDA|IDB|IDX|INX|LAC|LCN|LDC|LIC|LMC|LMY|LTE"
    r"|MEA|MIC|MNA|NAC|OED|OSS|PRE|PSS|PST|SAS|SSA|SSF|SST|TEA|TEC|TLA|TMN|TSA|TSS|UMC|WLD|OAVG"
)


def is_group_of_countries(name: str) -> bool:
    return bool(_NAMES.fullmatch(words_of(name)) or _CODES.fullmatch(name))


def is_nothing_but_a_group(name: str) -> bool:
    """Europe is also a station, and MIC an airport. The euro area is nothing else."""
    return bool(_NAMES.fullmatch(words_of(name))) and not re.fullmatch(_CONTINENTS, words_of(name))
