from askcause.estimate.technique import Technique


class FrontDoor(Technique):
    def means(self, group, arms):
        raise NotImplementedError
