#include "tests/support/births.h"

test_particles test_born_with(const char *shape, const char *aim, uint32_t count) {
    test_particles all = test_particles_after(
        test_format(
            "{'systems': {'s': {'emitters': {'e': {'shape': {'type': %s}, %s, 'spread': 0, 'speed': 1, 'rate': 0, "
            "'bursts': {'b': {'count': %u}}}}}}}",
            shape, aim, count),
        1, NULL);
    assert_int_equal(all.count, count);
    for (test_particle *p = (test_particle *)all.at; p < all.at + count; p++) {
        p->x -= p->vx * p->age;
        p->y -= p->vy * p->age;
        p->z -= p->vz * p->age;
    }
    assert_all(all, fabs(p.speed - 1) < 1e-5 && isfinite(p.x + p.y + p.z));
    return all;
}
