/* Turns a signal that a kernel raises into a fault of the device, as on a GPU. The handlers are in
 * place only between these two calls, and not at all under a sanitizer, whose report says more. */
#pragma once

void gpupp_signals_catch(void);
void gpupp_signals_restore(void);
