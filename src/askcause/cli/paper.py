"""The command `paper`."""

from typing import Annotated

from cyclopts import Parameter

from askcause.cli.flags import METHOD, OUTPUT, flag
from askcause.cli.terminal import tell, working

A_CLAIM_FAILED = 1


def paper(
    *,
    out: Annotated[str, flag(OUTPUT, "DIR", "The folder for the figures and their numbers.")],
    quick: Annotated[
        bool, Parameter(group=METHOD, help="Draw 10 samples in place of 100.", show_default=False)
    ] = False,
) -> int:
    """Repeat the experiments of the paper behind askcause, and check its claims.

    Example: askcause paper --out figures --quick

    Redraws Figures 3 to 7 of Hadj Ali, Le Biannic and Wuillemin (2023). Exits with 1 if a claim fails.
    """
    from askcause.examples.paper import check_claims, prepare_folder, run_experiments, write_folder

    folder = prepare_folder(out)
    with working():
        findings = run_experiments(quick=quick)
    claims = check_claims(findings)
    write_folder(folder, findings, claims)
    print("The network is a reconstruction from the paper's description, with probabilities of its own.\n")
    for claim in claims:
        print(
            f"{'holds' if claim.holds else 'FAILS'}  {claim.section:<8}  {claim.claim}\n{'':17}{claim.found}"
        )
    held = sum(claim.holds for claim in claims)
    print(f"\n{held} of {len(claims)} claims hold.", flush=True)
    tell(f"Wrote the figures and their numbers in {out}")
    return 0 if held == len(claims) else A_CLAIM_FAILED
