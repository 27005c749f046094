"""Names that the gazetteer's source lacks. Each entry is a name, then its aliases after slashes."""

# By GeoNames' codes for a country and its first-level divisions. The source names those of the United States.
REGIONS = {
    "AT": """01 Burgenland, 02 Carinthia/Kärnten, 03 Lower Austria/Niederösterreich,
        04 Upper Austria/Oberösterreich, 05 Salzburg, 06 Styria/Steiermark, 07 Tyrol/Tirol, 08 Vorarlberg""",
    "AU": """01 Australian Capital Territory, 02 New South Wales, 03 Northern Territory, 04 Queensland,
        05 South Australia, 06 Tasmania, 07 Victoria, 08 Western Australia""",
    "CA": """01 Alberta, 02 British Columbia, 03 Manitoba, 04 New Brunswick, 05 Newfoundland and Labrador,
        07 Nova Scotia, 08 Ontario, 09 Prince Edward Island, 10 Quebec, 11 Saskatchewan, 12 Yukon,
        13 Northwest Territories, 14 Nunavut""",
    "DE": """01 Baden-Württemberg, 02 Bavaria/Bayern, 05 Hesse/Hessen, 06 Lower Saxony/Niedersachsen,
        07 North Rhine-Westphalia/Nordrhein-Westfalen, 08 Rhineland-Palatinate/Rheinland-Pfalz, 09 Saarland,
        10 Schleswig-Holstein, 11 Brandenburg, 12 Mecklenburg-Vorpommern, 13 Saxony/Sachsen,
        14 Saxony-Anhalt/Sachsen-Anhalt, 15 Thuringia/Thüringen""",
    "ES": """07 Balearic Islands/Baleares, 27 La Rioja, 31 Murcia, 32 Navarre/Navarra, 34 Asturias,
        39 Cantabria, 51 Andalusia/Andalucía, 52 Aragon, 53 Canary Islands/Canaries/Canarias,
        54 Castile-La Mancha, 55 Castile and León, 56 Catalonia/Catalunya/Cataluña, 57 Extremadura,
        58 Galicia, 59 Basque Country/Euskadi/País Vasco, 60 Valencian Community""",
    "FR": """11 Île-de-France, 24 Centre-Val de Loire, 27 Bourgogne-Franche-Comté, 28 Normandy/Normandie,
        32 Hauts-de-France, 44 Grand Est, 52 Pays de la Loire, 53 Brittany/Bretagne, 75 Nouvelle-Aquitaine,
        76 Occitania/Occitanie, 84 Auvergne-Rhône-Alpes, 93 Provence-Alpes-Côte d’Azur, 94 Corsica/Corse""",
    "GB": "ENG England, NIR Northern Ireland, SCT Scotland, WLS Wales/Cymru",
    "IT": """01 Abruzzo, 02 Basilicata, 03 Calabria, 04 Campania, 05 Emilia-Romagna, 06 Friuli-Venezia Giulia,
        07 Lazio, 08 Liguria, 09 Lombardy/Lombardia, 10 Marche, 11 Molise, 12 Piedmont/Piemonte,
        13 Apulia/Puglia, 14 Sardinia/Sardegna, 15 Sicily/Sicilia, 16 Tuscany/Toscana, 17 Trentino-Alto Adige,
        18 Umbria, 19 Aosta Valley/Valle d’Aosta, 20 Veneto""",
}
COUNTRY_ALIASES = """AE UAE, AT Österreich, BE België/Belgique, BR Brasil,
    CH Schweiz/Suisse/Svizzera, CN 中国/中國,
    CZ Czech Republic/Česko, DE Deutschland, DK Danmark, ES España, FI Suomi, GB UK/Britain/Great Britain,
    GR Ελλάδα, HR Hrvatska, HU Magyarország, IT Italia, JP 日本, KR Korea/한국, NL Holland/Nederland,
    NO Norge, PL Polska, RU Россия, SE Sverige, TR Türkiye, TW 台灣/台湾, UA Україна,
    US US/USA/U.S./U.S.A./America"""


def by_code(entries: str) -> dict[str, str]:
    return {code: names for code, _, names in (entry.strip().partition(" ") for entry in entries.split(","))}
