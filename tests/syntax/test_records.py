import copy
import pickle

import pytest

from fencelint.source.records import Record


class Point(Record):
    x: int
    y: int = 2


def test_a_record_behaves_as_a_named_tuple():
    point = Point(1)
    assert (point, point.x, point.y, Point(y=4, x=3)) == ((1, 2), 1, 2, (3, 4))
    assert (point._replace(y=5), point._asdict(), repr(point)) == ((1, 5), {"x": 1, "y": 2}, "Point(x=1, y=2)")
    assert copy.copy(point).y == pickle.loads(pickle.dumps(point)).y == 2


@pytest.mark.parametrize(("values", "named"), [((), {}), ((1, 2, 3), {}), ((1,), {"x": 1}), ((1,), {"z": 1})])
def test_wrong_fields_are_refused(values, named):
    with pytest.raises(TypeError, match="Point takes x, y"):
        Point(*values, **named)


def test_an_unknown_field_cannot_be_replaced():
    with pytest.raises(TypeError, match="Point has no field z"):
        Point(1)._replace(z=1)
