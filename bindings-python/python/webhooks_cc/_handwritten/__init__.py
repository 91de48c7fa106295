"""The parts of each generated module that are written by hand.

The docstring of `<module>.py` becomes that of `webhooks_cc.<module>`, which also exports the names
in its `__all__`. A class `<Name>Mixin` becomes a base of the class or model `<Name>`.
`aio_<module>.py` does the same for `webhooks_cc.aio.<module>`.
"""
