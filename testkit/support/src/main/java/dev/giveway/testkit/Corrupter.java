package dev.giveway.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Seeded corruption of a file's bytes, of the kinds that break parsers. */
public final class Corrupter {
  /** The Avro encodings of 2^30, 2^31 - 16, -2^30 and 2^62. */
  private static final List<byte[]> LENGTHS =
      Stream.of("8080808008", "e0ffffff0f", "ffffffff07", "80808080808080808001")
          .map(HexFormat.of()::parseHex)
          .toList();

  private static final List<byte[]> WORDS =
      Stream.of(
              "null",
              "[]",
              "{}",
              "\"\"",
              "-1",
              "1e999999999",
              "9".repeat(40),
              "../",
              "\\u12",
              "\\",
              "\r\n",
              "\0",
              "\uFEFF",
              "[".repeat(5000))
          .map(word -> word.getBytes(UTF_8))
          .toList();

  private final Random random;

  public Corrupter(long seed) {
    this.random = new Random(seed);
  }

  public byte[] corrupt(byte[] content) {
    // An Avro file's record is a small part at its end, so half of the mutations go there.
    int at =
        content.length
            - random.nextInt(
                1 + (random.nextBoolean() ? content.length : Math.min(content.length, 300)));
    int rest = content.length - at;
    return switch (random.nextInt(7)) {
      case 0 -> Arrays.copyOf(content, at);
      case 1 -> Arrays.copyOf(Arrays.copyOf(content, at), content.length);
      case 2 -> spliceBytes(content, at, random.nextInt(1 + Math.min(rest, 20)), new byte[0]);
      case 3 -> spliceBytes(content, at, random.nextInt(1 + Math.min(rest, 8)), pickRandom(WORDS));
      case 4 -> overwriteBytes(content, at, pickRandom(LENGTHS));
      case 5 ->
          spliceBytes(content, at, 0, Arrays.copyOfRange(content, at, at + Math.min(rest, 30)));
      default -> overwriteBytes(content, at, new byte[] {(byte) random.nextInt()});
    };
  }

  public String corrupt(String name) {
    return new String(corrupt(name.getBytes(UTF_8)), UTF_8);
  }

  private byte[] pickRandom(List<byte[]> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static byte[] overwriteBytes(byte[] content, int at, byte[] with) {
    return spliceBytes(content, at, Math.min(with.length, content.length - at), with);
  }

  private static byte[] spliceBytes(byte[] content, int at, int removed, byte[] added) {
    return ByteBuffer.allocate(content.length - removed + added.length)
        .put(content, 0, at)
        .put(added)
        .put(content, at + removed, content.length - at - removed)
        .array();
  }
}
