"""A policy's scores and a request in, masks out."""
