/* The files of one link may have been compiled in different folders. */
#pragma once

/* Makes `folder` the current one, unless it is NULL. The result is for leave_folder(). If the
 * folder is gone, so are its files, which whoever opens one will report. */
int enter_folder(const char *folder);
void leave_folder(int before);
