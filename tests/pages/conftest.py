import pytest

from tests.helpers import as_csv, records, write


@pytest.fixture
def topics(chisim, page):
    """Cluster the rows, and open their page. Return the output of `cluster` for each row."""

    def cluster(rows, header, *options):
        docs = write("<i>.csv", as_csv(rows, header))
        found = records(chisim("cluster", docs, "--html", "p.html", *options).stdout)
        page.open("p.html")
        return found

    return cluster
