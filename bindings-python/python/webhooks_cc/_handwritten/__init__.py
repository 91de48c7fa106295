"""The parts of each generated module that are written by hand.

A name in the `__all__` of `<module>.py` is exported by `webhooks_cc.<module>`, and a class
`<Name>Mixin` becomes a base of the class or model `<Name>`.
"""
