"""What a study will need and show, found before it starts by following imagined studies.

A design describes its precision in an `Outlook`. A `World` gives the candidates their true values, and
`ImaginedStudies` measure those with normal errors and are judged by the service's own rules.
"""

from hustings.stats.plan.outlook import FOLLOWED, Moment, Outlook, Reading

__all__ = ["FOLLOWED", "Moment", "Outlook", "Reading"]
