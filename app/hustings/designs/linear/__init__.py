"""What `directions` and `profiles` share: each annotator's utility is their type times a candidate's vector.

A type is a vector no longer than 1. A question is a random vector, and that vector times the sign of the
answer is an unbiased reading of the type.
"""
