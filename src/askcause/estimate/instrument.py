from askcause.estimate.technique import Technique


class Instrument(Technique):
    def means(self, group, arms):
        raise NotImplementedError
