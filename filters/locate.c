#include "cli/stage.h"
#include "model/locator.h"

static bool answer(Stage *stage, const Record *record, void *locator) {
    (void)stage;
    return locator_add(locator, record);
}

// loc-eval scores an unanswered scan at the centroid, and measures in the model's scale.
// loc-track must know whether the positions are only the centres of areas.
static bool write_head(Stage *stage, const Locator *locator) {
    Head *head = &stage->reader.head;
    const Head *model = &locator->file.head;
    if (head->metres_per_unit > 0 && head->metres_per_unit != head_scale(model)) {
        return fail("the input is at %g metres a unit and the model at %g; import both alike",
                    head->metres_per_unit, head_scale(model));
    }
    head->metres_per_unit = model->metres_per_unit;
    const Labels *centroid = locator_centroid(locator);
    Buffer fitted = {0};
    if (has_position(centroid)) {
        Map map = map_begin(&fitted);
        pack_doubles(map_key(&map, "centroid"), (double[]){centroid->x, centroid->y, centroid->z},
                     field_count(centroid->has & POSITION_FIELDS));
        pack_bool(map_key(&map, "centres"), !locator->ensemble.site.regresses);
    }
    const bool ok = stage_write_head(stage, &fitted);
    buffer_free(&fitted);
    return ok;
}

static bool locate(Stage *stage, Locator *locator, const Words *ignored, bool belief) {
    for (size_t i = 0; i < ignored->count; i++) {
        if (!locator_ignore(locator, text_of(ignored->items[i]))) {
            return false;
        }
    }
    locator_start(locator, belief, stage->out);
    stage->drain = locator_drain;
    stage->drain_context = locator;
    return stage_open_filter(stage) && write_head(stage, locator) &&
           stage_each(stage, answer, locator) && locator_finish(locator);
}

int main(int argc, char **argv) {
    bool belief = false;
    bool print_steps = false;
    Words ignored = {0};
    const Option options[] = {
        {"belief", NULL, "add the likeliest places to each fix, for loc-track", .flag = &belief},
        {"ignore", "ANCHOR", "answer without this dead or moved anchor; repeatable",
         .words = &ignored},
        {"print-steps", NULL, "only list the stages that prepare the model's input",
         .flag = &print_steps},
        {0},
    };
    const Command command = {"locate", "MODEL [FILE]...",
                             "Answer each scan with a position or a room.", .options = options,
                             .required_operands = 1};
    Stage stage;
    stage_start(&stage, &command, argc, argv);
    Locator locator = {0};
    bool ok = model_file_read(&locator.file, stage_take_operand(&stage)) && locator_load(&locator);
    if (ok && print_steps) {
        ok = stage_open_output(&stage, WRITES_TEXT);
        locator_list_steps(&locator, "\n", stage.out);
    } else if (ok) {
        ok = locate(&stage, &locator, &ignored, belief);
    }
    locator_free(&locator);
    return stage_finish(&stage, ok);
}
