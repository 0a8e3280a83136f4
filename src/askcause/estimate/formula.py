from askcause.estimate.technique import Technique


class PluggedFormula(Technique):
    def means(self, group, arms):
        raise NotImplementedError
