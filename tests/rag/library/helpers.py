from rag.paper import Paper

TIDES = "Tides follow the moon. Gauges in nine harbours agree within two centimetres."
BEES = "Bees dance to share where flowers are. The angle of the dance gives the direction."
RUST = "Iron rusts faster in salt spray. A zinc coat delays it by eleven years."


def paper(id="tides", title="Tides and the moon", abstract=TIDES, source="/a.bib", **fields):
    return Paper(id=id, title=title, abstract=abstract, source=source, **fields)


def three():
    return [
        paper(year=2020, venue="Ocean Days Oral", authors=("Zoë Ångström", "Li Wei")),
        paper("bees", "WaggleNet: Reading bee dances", BEES, year=2024, area="animal behaviour"),
        paper("rust", "Rust at sea", RUST, "/old_a.bib", keywords=("corrosion",), venue="Poster"),
    ]


def counts(report):
    return report.added, report.updated, report.unchanged


def ids(hits):
    return [id_ for id_, _ in hits]
