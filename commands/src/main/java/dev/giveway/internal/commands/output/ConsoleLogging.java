package dev.giveway.internal.commands.output;

import dev.giveway.internal.text.TextFormatter;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.ILoggerFactory;
import org.slf4j.IMarkerFactory;
import org.slf4j.Marker;
import org.slf4j.event.Level;
import org.slf4j.helpers.BasicMarkerFactory;
import org.slf4j.helpers.LegacyAbstractLogger;
import org.slf4j.helpers.MessageFormatter;
import org.slf4j.helpers.NOPMDCAdapter;
import org.slf4j.spi.MDCAdapter;
import org.slf4j.spi.SLF4JServiceProvider;

/**
 * Shows Giveway's warnings as plain lines and hides other libraries' logs. With {@code --verbose}
 * it shows all of Giveway's logs and the others' warnings.
 */
public final class ConsoleLogging implements SLF4JServiceProvider {
  private static volatile Consumer<String> lines =
      text -> System.err.println(TextFormatter.escapeControlCharacters(text));
  private static volatile Consumer<Throwable> traces = thrown -> {};
  private static volatile boolean verbose;

  /** For the service loader. */
  public ConsoleLogging() {}

  /** Stack traces are sent only with {@code verboseEnabled}. */
  public static void configure(
      Consumer<String> lineSink, Consumer<Throwable> traceSink, boolean verboseEnabled) {
    lines = lineSink;
    traces = traceSink;
    verbose = verboseEnabled;
  }

  @Override
  public ILoggerFactory getLoggerFactory() {
    return name -> new LineLogger(name.startsWith("dev.giveway."));
  }

  @Override
  public IMarkerFactory getMarkerFactory() {
    return new BasicMarkerFactory();
  }

  @Override
  public MDCAdapter getMDCAdapter() {
    return new NOPMDCAdapter();
  }

  @Override
  public String getRequestedApiVersion() {
    return "2.0";
  }

  @Override
  public void initialize() {}

  private static final class LineLogger extends LegacyAbstractLogger {
    private final boolean own;

    LineLogger(boolean own) {
      this.own = own;
    }

    @Override
    public boolean isTraceEnabled() {
      return false;
    }

    @Override
    public boolean isDebugEnabled() {
      return own && verbose;
    }

    @Override
    public boolean isInfoEnabled() {
      return isDebugEnabled();
    }

    @Override
    public boolean isWarnEnabled() {
      return own || verbose;
    }

    @Override
    public boolean isErrorEnabled() {
      return isWarnEnabled();
    }

    @Override
    protected @Nullable String getFullyQualifiedCallerName() {
      return null;
    }

    @Override
    protected void handleNormalizedLoggingCall(
        Level level,
        @Nullable Marker marker,
        String pattern,
        Object @Nullable [] arguments,
        @Nullable Throwable thrown) {
      lines.accept(
          (level.toInt() >= Level.WARN.toInt() ? "warning: " : "log: ")
              + MessageFormatter.basicArrayFormat(pattern, arguments));
      if (verbose && thrown != null) {
        traces.accept(thrown);
      }
    }
  }
}
