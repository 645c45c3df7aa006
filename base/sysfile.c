#include "base/sysfile.h"

#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

PRINTF_LIKE(1, 0) static struct sysfile read_line(const char *path_format, va_list args)
{
    struct sysfile file = { "" };
    char path[PATH_MAX];
    if (vsnprintf(path, sizeof path, path_format, args) >= (int)sizeof path)
        return file;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return file;
    if (read(fd, file.text, sizeof file.text - 1) > 0)
        file.text[strcspn(file.text, "\n")] = '\0';
    close(fd);
    return file;
}

struct sysfile sysfile_read(const char *path_format, ...)
{
    va_list args;
    va_start(args, path_format);
    struct sysfile file = read_line(path_format, args);
    va_end(args);
    return file;
}

long sysfile_number(const char *path_format, ...)
{
    va_list args;
    va_start(args, path_format);
    struct sysfile file = read_line(path_format, args);
    va_end(args);
    char *end;
    long number = strtol(file.text, &end, 0);
    return end == file.text ? -1 : number;
}
