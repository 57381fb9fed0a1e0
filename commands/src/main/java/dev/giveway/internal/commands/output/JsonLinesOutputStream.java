package dev.giveway.internal.commands.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;

/** Forwards only complete JSON lines, so that a failure never prints a partial row. */
public final class JsonLinesOutputStream extends OutputStream {
  private final Output output;
  private final ByteArrayOutputStream partialLine = new ByteArrayOutputStream();
  private boolean needsEscaping;

  public JsonLinesOutputStream(Output output) {
    this.output = output;
  }

  @Override
  public void write(int value) {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) {
    int start = offset;
    for (int i = offset; i < offset + length; i++) {
      byte next = bytes[i];
      if (next == '\n') {
        endLine(bytes, start, i);
        start = i + 1;
      } else if (next == 0x7f || next == (byte) 0xc2 || next == (byte) 0xe2) {
        // The first UTF-8 bytes of the control characters that JSON does not escape.
        needsEscaping = true;
      }
    }
    partialLine.write(bytes, start, offset + length - start);
  }

  private void endLine(byte[] bytes, int from, int to) {
    if (partialLine.size() == 0 && !needsEscaping) {
      output.printElement(bytes, from, to);
    } else {
      partialLine.write(bytes, from, to - from);
      output.printElement(partialLine.toString(UTF_8));
      partialLine.reset();
      needsEscaping = false;
    }
  }
}
