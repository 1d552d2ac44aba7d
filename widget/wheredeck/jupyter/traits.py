"""Traits that hold nothing: they read an explorer's state, and assigning one goes through its checks."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from traitlets import TraitType

Value = TypeVar("Value")

if TYPE_CHECKING:

    class _Trait(TraitType[Value, Any]): ...

else:
    # Colab's traitlets is older than TraitType's type parameters.
    class _Trait(TraitType, Generic[Value]): ...


class Option(_Trait[Value]):
    def __init__(self, key: str | None = None) -> None:
        """`key` is the trait that carries it to the browser, if its own name means something else there."""
        super().__init__()
        self.key = key
        self.tag(sync=key is None, to_json=lambda _, owner: owner._state.sent(self.name))

    def get(self, obj: Any, cls: Any = None) -> Any:
        return obj._state.options[self.name]

    def set(self, obj: Any, value: Any) -> None:
        obj.update(**{str(self.name): value})


class Computed(_Trait[Value]):
    def __init__(self, compute: Callable[[Any], Value]) -> None:
        super().__init__(read_only=True)
        self._compute = compute

    def get(self, obj: Any, cls: Any = None) -> Value:
        return self._compute(obj)
