// Longitude and latitude to metres, by the Universal Transverse Mercator projection of WGS 84.
#pragma once

#include <stdbool.h>

int utm_zone_of(double longitude);
double utm_meridian(int zone);
void utm_project(int zone, bool southern, double longitude, double latitude, double *east,
                 double *north);
