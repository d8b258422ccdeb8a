/* The calling thread's launch, between gpupp_data_find and its end. */
#pragma once

#include "memory/mapping/launch_data.h"
#include "memory/mapping/layout.h"

struct LaunchData {
    Layout layout;
    gpupp_array *arrays; /* null until their slots hold device pointers */
    size_t array_count;
    bool uses_sections; /* it keeps them from ending */
    bool has_images;
    bool keeps_tables; /* for the next launch */
    bool holds_lock;   /* until the data is up; longer if the launch writes a section, or a listed
                          table has its pointers in it */
};

/* Empty, and the same one for each of a thread's launches. */
LaunchData *gpupp_launch_data_begin(const char *place);

/* Restores the slots and gives back all that the launch holds. It copies nothing. */
void gpupp_launch_data_end(LaunchData *data);

/* Writes back and drops the automatic data that the launch under way, if any, does not use. */
void gpupp_make_room_beside_launch(const char *place);
