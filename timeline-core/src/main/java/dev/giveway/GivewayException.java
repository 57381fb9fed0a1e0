package dev.giveway;

import org.jspecify.annotations.Nullable;

/** A failure whose message says what happened, the cause, and what to do. */
public class GivewayException extends RuntimeException {
  /** Groups failures by what the caller should do next. */
  public enum Code {
    /** The operation failed: a storage failure or a corrupt file. */
    FAILED,
    /** The input is wrong, or Giveway will not change this table. Nothing was changed. */
    REFUSED,
    /** A concurrent operation conflicted. A retry can succeed. */
    CONFLICT,
    /** A change may or may not have been made. Find out before repeating it. */
    UNKNOWN
  }

  private final Code code;

  public GivewayException(Code code, String message) {
    this(code, message, null);
  }

  public GivewayException(Code code, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.code = code;
  }

  /** Bad input, or a table that Giveway will not change. */
  public static GivewayException refused(String message) {
    return new GivewayException(Code.REFUSED, message);
  }

  public Code code() {
    return code;
  }
}
