from askcause.estimate.technique import Technique


class Sequential(Technique):
    def means(self, group, arms):
        raise NotImplementedError
