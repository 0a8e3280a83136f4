"""A search within stages keeps the true edges, and sets out the others."""

import pytest
from networks import Made, binary

import askcause as ac
from askcause.cli import main

NETWORK = Made(
    {
        "Age": ([], binary(0.5)),
        "Region": ([], binary(0.4)),
        "Mood": ([], binary(0.5)),
        "Offer": ([], binary(0.5)),
        "Call": (["Age", "Mood"], binary([[0.1, 0.6], [0.4, 0.9]])),
        "Visit": (["Mood"], binary([0.2, 0.8])),
        "Churn": (["Call", "Offer"], binary([[0.1, 0.4], [0.5, 0.8]])),
    },
    latent=["Mood"],
)
STAGES = "stages { Age Region; Offer [randomised] Call Visit; Churn }"
TRUE = {"Age -> Call", "Call <-> Visit", "Call -> Churn", "Offer -> Churn"}


def search(stages=STAGES, **options):
    return ac.discover(NETWORK.counts(1e5), counts="rows", stages=stages, resamples=1, **options)


@pytest.mark.parametrize("method", ["miic", "pc"])
def test_the_true_edges_stay_and_the_others_are_set_out(method):
    found = search(method=method)
    assert set(map(str, found.edges)) == TRUE
    assert {*found.edges, *found.removed} == set(ac.Graph.parse(STAGES).edges)
    summary, last = (warning.message for warning in found.warnings if warning.code == "would_remove")
    assert "Of the 11 edges that the stages allow, the search would remove 7" in summary
    assert "into Churn it would keep Call and Offer, and remove Age, Region and Visit" in last


@pytest.mark.parametrize("suffix", [".txt", ".dot"])
def test_the_removed_edges_are_comments_that_can_be_put_back(tmp_path, suffix):
    found, path = search(), tmp_path / f"found{suffix}"
    found.save(path)
    assert ac.Graph.read(path) == found
    assert ac.Graph.parse(path.read_text().replace("// {", "{")) == ac.Graph.parse(STAGES)


def test_required_and_forbidden_arrows_hold_within_stages():
    found = search([["Age", "Region"], ["Call"]], required=["Region -> Call"], forbidden=["Age -> Call"])
    assert set(map(str, found.edges)) == {"Region -> Call"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"required": ["Call -> Visit"]}, "split that stage"),
        ({"required": ["Age -> Offer"]}, "Offer is randomised"),
        ({"tiers": ["Age"]}, "leave out tiers"),
        ({"method": "fci"}, "fci takes no"),
        ({"stages": "Age -> Call"}, "use check"),
        ({"stages": "stages { Age; Call Vist }"}, "mean 'Visit'\\? The graph has it in stage 2, after Call"),
    ],
)
def test_what_contradicts_the_stages_is_refused(options, message):
    with pytest.raises(ac.InputError, match=message):
        search(**options)


def test_the_command_takes_stages(tmp_path, capsys):
    NETWORK.counts(1e5).write_csv(path := tmp_path / "rows.csv")
    assert main(["discover", str(path), "--counts", "rows", "--stages", STAGES, "--resamples", "0"]) == 0
    assert "// {Age Region Visit} -> Churn" in capsys.readouterr().out
