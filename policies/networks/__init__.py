"""The encoders and heads of the policies."""
