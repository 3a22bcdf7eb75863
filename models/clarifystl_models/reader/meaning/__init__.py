"""From a parse to a reading: a formula, or the gaps that keep it from being one.

From the outside in: `splitting` cuts a sentence into `statements`. Each has `conditions`, and
`rows` of `duties`, which get their temporal operators from `responses` or `untriggered`. One clause
at one instant is read by `atoms`, through `measures` and `comparisons`, or `states` and `names`.
The `explicit` register has its own rules above `atoms`. The `…_questions` word what is asked.
"""
