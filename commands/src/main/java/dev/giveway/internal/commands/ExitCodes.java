package dev.giveway.internal.commands;

import dev.giveway.GivewayException;

/** The exit codes, which scripts rely on. */
public final class ExitCodes {
  public static final int SUCCESS = 0;
  static final int FAILED = 1;
  static final int REFUSED = 2;
  static final int CONFLICT = 3;
  static final int UNKNOWN = 4;

  private ExitCodes() {}

  public static int of(GivewayException.Code code) {
    return switch (code) {
      case FAILED -> FAILED;
      case REFUSED -> REFUSED;
      case CONFLICT -> CONFLICT;
      case UNKNOWN -> UNKNOWN;
    };
  }

  /** The exit code that a shell reports for a process terminated by signal {@code number}. */
  static int forSignal(int number) {
    return 128 + number;
  }
}
