/* `weir doctor`: docs/doctor.md. */
#pragma once

/* Takes the words from "doctor" on, and returns the exit status. */
int doctor_main(int argc, char **argv);
