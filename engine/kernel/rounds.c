/* The port to a tile that goes from one pass to the next in rounds. Its layout is that of real
 * numbers, and a round takes one slice of the real parts, or later of the imaginary parts. Loads
 * thus fill the registers that stores have just freed. */
#include "engine/kernel/generator.h"

#include "base/integer.h"

bool rounds_apply(const Generator *generator, const Layout *layout) {
    return generator->upload->recipe.rounds && layout->place == PLACE_SHARED &&
           (layout == generator->source || layout == generator->target);
}

/* Where a point lies in round `number`, counted from 0, and whether it is there at all. */
static IrTransfer transfer_of(Generator *generator, const Layout *layout, const Point *point,
                              int slices, int number) {
    Ir *ir = generator->ir;
    IrTransfer transfer = {.buffer = port_buffer(generator, ARGUMENTS), .round = number + 1};
    Dim slowest = layout->dims.count ? layout->dims.item[layout->dims.count - 1] : DIM_LINE;
    int64_t size = generator->size[slowest];
    int64_t thickness = integer_cover(size, slices);
    int64_t first = number % slices * thickness;
    Value at = point->at[slowest];
    Value above = first ? ir_not(ir, ir_below(ir, at, first)) : ir_integer(ir, 1);
    Value below =
        first + thickness < size ? ir_below(ir, at, first + thickness) : ir_integer(ir, 1);
    transfer.condition = first < size ? ir_both(ir, above, below) : ir_integer(ir, 0);
    transfer.index =
        port_index(generator, layout, point, ir_integer(ir, -first * layout->stride[slowest]));
    return transfer;
}

Complex rounds_load(Generator *generator, const Point *point) {
    int slices = tile_slices(generator->upload, generator->pass - 1);
    Complex value = complex_zero(generator->ir);
    for (int round = 0; round < generator->upload->recipe.rounds; round++) {
        Value *part = round < slices ? &value.re : &value.im;
        *part = ir_load_in_round(
            generator->ir, transfer_of(generator, generator->source, point, slices, round), *part);
    }
    return value;
}

void rounds_store(Generator *generator, const Point *point, Complex value) {
    int slices = tile_slices(generator->upload, generator->pass);
    for (int round = 0; round < generator->upload->recipe.rounds; round++) {
        IrTransfer transfer = transfer_of(generator, generator->target, point, slices, round);
        transfer.condition = ir_both(generator->ir, point->exists, transfer.condition);
        ir_store_in_round(generator->ir, transfer, round < slices ? value.re : value.im);
    }
}
