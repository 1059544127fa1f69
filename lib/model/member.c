#include "model/member.h"

bool member_load(Member *member, const Value *part, const Frame *frame) {
    static const MemberKind *const kinds[] = {&net_member, &neighbours_member,
                                              &nearest_anchor_member, &radio_map_member};
    Text name = {0};
    double weight = 0, area_weight = 0;
    if (!get_text(part, "kind", &name) || !get_number(part, "weight", &weight) ||
        !get_number(part, "area_weight", &area_weight)) {
        return false;
    }
    if (weight < 0 || weight > 1 || area_weight < 0 || area_weight > 1) {
        return fail("a member's weight is damaged");
    }
    member->weight = (float)weight;
    member->area_weight = (float)area_weight;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (text_is(name, kinds[i]->name)) {
            member->kind = kinds[i];
            return member->kind->load(part, frame, &member->state) ||
                   fail_at("the %s member", member->kind->name);
        }
    }
    return fail("this release has no member of kind '%.*s'; upgrade rssikit", SHOWN(name));
}

void member_free(Member *member) {
    if (member->state != NULL) {
        member->kind->release(member->state);
    }
    *member = (Member){0};
}
