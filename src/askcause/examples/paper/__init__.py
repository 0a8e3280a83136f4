"""The experiments of Hadj Ali, Le Biannic and Wuillemin (2023), on a reconstruction of their network."""

from askcause.examples.paper.claims import Claim, check_claims
from askcause.examples.paper.experiments import Findings, run_experiments
from askcause.examples.paper.folder import prepare_folder, write_folder

__all__ = ["Claim", "Findings", "check_claims", "prepare_folder", "run_experiments", "write_folder"]
