"""Mutation testing: evidence that the validation cases notice a fault. See docs/mutation.md."""
