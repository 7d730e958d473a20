"""`list` studies: real options from a list, with a candidate's net win rate as its utility.

`design` is the way in. A ballot comes from `drawing`. It is *even* if all questions were equally likely, and
otherwise *aimed* (`aiming`), under focus or at late candidates. `rates` stores and reads back those chances.

Answers become *cells*: one annotator's estimate for one candidate, with a weight. `dealt` makes them from
even ballots, for any moment, and `weighted` makes them from all ballots, for welfare. `tally` sums the cells
and bounds their means. `allowances` widens the bounds for what those means may miss, and `answered` narrows
a panel's. For a list that has grown, `stages` numbers its states and `pooling` makes every opponent and
context count equally.
"""

from hustings.designs.lists.design import ListDesign

__all__ = ["ListDesign"]
