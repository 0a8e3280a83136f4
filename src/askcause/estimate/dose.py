from askcause.estimate.technique import Technique


class DoseResponse(Technique):
    def means(self, group, arms):
        raise NotImplementedError
