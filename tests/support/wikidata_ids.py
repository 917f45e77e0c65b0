"""The entities of wikidata.ttl, and texts that identify the product's queries."""

from kg_cache.rdf.namespaces import WD

GUMP, HANKS, ZEMECKIS, USA, HUMAN = (WD + item for item in ("Q134773", "Q2263", "Q187364", "Q30", "Q5"))
RITA, CAST_AWAY, APOLLO, FUTURE = (WD + item for item in ("Q906", "Q907", "Q908", "Q909"))
MERGED_SINISE, SINISE = WD + "Q903", WD + "Q905"
RITA_LINKS = {("spouse", True, "Tom Hanks"), ("instance of", False, "human")}

# For `EndpointProxy.inject_failure` and `hold_responses`.
FIRST_QUERY = "OFFSET"
REFINEMENT_QUERY = "VALUES ?of"


def get_citizen(number):
    return f"{WD}Q{7_000_000 + number}"


def list_citizen_numbers(labels):
    return [int(label.split()[1]) for label in labels if label.startswith("Citizen")]
