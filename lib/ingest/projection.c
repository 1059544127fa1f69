#include "ingest/projection.h"

#include <math.h>

int utm_zone_of(double longitude) {
    return (int)floor((longitude + 180) / 6) % 60 + 1;
}

double utm_meridian(int zone) {
    return 6.0 * zone - 183;
}

// Krueger's series to the third order, which is good to a millimetre.
void utm_project(int zone, bool southern, double longitude, double latitude, double *east,
                 double *north) {
    const double flattening = 1 / 298.257223563, n = flattening / (2 - flattening);
    const double radius = 0.9996 * 6378137 / (1 + n) * (1 + n * n / 4);
    const double terms[] = {n / 2 - 2 * n * n / 3 + 5 * n * n * n / 16,
                            13 * n * n / 48 - 3 * n * n * n / 5, 61 * n * n * n / 240};
    const double eccentricity = 2 * sqrt(n) / (1 + n);
    const double sine = sin(latitude * M_PI / 180);
    const double turn = (longitude - utm_meridian(zone)) * M_PI / 180;
    const double conformal = sinh(atanh(sine) - eccentricity * atanh(eccentricity * sine));
    const double along = atan2(conformal, cos(turn));
    const double across = atanh(sin(turn) / hypot(1, conformal));
    double x = across, y = along;
    for (int order = 1; order <= 3; order++) {
        x += terms[order - 1] * cos(2 * order * along) * sinh(2 * order * across);
        y += terms[order - 1] * sin(2 * order * along) * cosh(2 * order * across);
    }
    *east = 5e5 + radius * x;
    *north = (southern ? 1e7 : 0) + radius * y;
}
