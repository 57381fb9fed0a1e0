package dev.giveway.records.internal.schema;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * Converts numbers to floats and doubles. A decimal number is representable if all its digits are
 * preserved: 0.1 is a double and 9007199254740993 is not.
 */
final class FloatingPoint {
  private FloatingPoint() {}

  static @Nullable Float toFloat(Number number) {
    float nearest = number.floatValue();
    return number instanceof Float || isRepresentable(number, nearest) ? nearest : null;
  }

  static @Nullable Double toDouble(Number number) {
    if (number instanceof Float) {
      // As in Hudi, the float 1.1 becomes the double 1.1 and not 1.100000023841858.
      return Double.valueOf(number.toString());
    }
    double nearest = number.doubleValue();
    return number instanceof Double || isRepresentable(number, nearest) ? nearest : null;
  }

  private static boolean isRepresentable(Number number, double nearest) {
    if (number instanceof Double given && (given.isNaN() || given == nearest)) {
      return true;
    }
    if (!Double.isFinite(nearest)) {
      return false;
    }
    BigDecimal given = new BigDecimal(number.toString());
    if (nearest == 0) {
      return given.signum() == 0;
    }
    BigDecimal error = given.subtract(new BigDecimal(nearest)).abs();
    BigDecimal lastDigit = given.scale() == 0 ? BigDecimal.ONE : given.stripTrailingZeros().ulp();
    return error.compareTo(lastDigit) < 0;
  }
}
