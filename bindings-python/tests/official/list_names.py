"""Prints the installed package's public names, members and parameters, one to a line."""

import dataclasses
import inspect
import pkgutil

import webhooks_cc


def describe(path, value):
    print(path)
    is_function = inspect.isfunction(value) or inspect.ismethod(value)
    # `from_dict` is called by position.
    if is_function and not path.endswith(".from_dict"):
        for name in inspect.signature(value).parameters.keys() - {"self", "client"}:
            print(f"{path}({name})")


def members(path, value):
    fields = dataclasses.fields(value) if dataclasses.is_dataclass(value) else []
    for name in {*dir(value), *(field.name for field in fields)}:
        if not name.startswith("_"):
            describe(f"{path}.{name}", getattr(value, name, None))


modules = [found.name for found in pkgutil.walk_packages(webhooks_cc.__path__, "webhooks_cc.")]
for module in modules:
    if "._" not in module:
        print(module)

for name in webhooks_cc.__all__:
    value = getattr(webhooks_cc, name)
    describe(name, value)
    if inspect.isclass(value):
        members(name, value)
        if not dataclasses.is_dataclass(value):
            describe(name, value.__init__)

client = webhooks_cc.WebhooksCC("unused")
for name in dir(client):
    group = getattr(client, name)
    if not name.startswith("_") and not callable(group):
        members(f"client.{name}", group)
