package dev.giveway.internal.parquet;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdDecompressCtx;
import dev.giveway.GivewayException;
import io.airlift.compress.lz4.Lz4Compressor;
import io.airlift.compress.lz4.Lz4Decompressor;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.xerial.snappy.Snappy;

/**
 * Calls the compression libraries directly, a whole page at a time. Every result is a new array.
 */
record Codecs(int zstdLevel) implements CompressionCodecFactory {
  /** No codec does better than zstd, which can put a block of 128 KiB in four bytes. */
  private static final long MAX_EXPANSION = 1 << 15;

  // A zstd context costs more to make than a small page does to compress. The pools grow to the
  // most threads that were ever inside zstd at once.
  private static final Queue<ZstdCompressor> COMPRESSORS = new ConcurrentLinkedQueue<>();
  private static final Queue<ZstdDecompressCtx> DECOMPRESSORS = new ConcurrentLinkedQueue<>();

  @Override
  public BytesInputCompressor getCompressor(CompressionCodecName name) {
    return new Codec(name, zstdLevel);
  }

  @Override
  public BytesInputDecompressor getDecompressor(CompressionCodecName name) {
    return new Codec(name, zstdLevel);
  }

  @Override
  public void release() {}

  /** A context, and an output buffer for a page of ordinary size. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record ZstdCompressor(ZstdCompressCtx context, byte[] buffer) {
    ZstdCompressor() {
      this(new ZstdCompressCtx(), new byte[1200 * 1024]);
    }
  }

  private record Codec(CompressionCodecName name, int zstdLevel)
      implements BytesInputCompressor, BytesInputDecompressor {
    @Override
    public BytesInput compress(BytesInput input) throws IOException {
      if (name == CompressionCodecName.UNCOMPRESSED) {
        return input;
      }
      ByteBuffer page = toHeapBuffer(input);
      byte[] in = page.array();
      int from = page.arrayOffset() + page.position();
      int length = page.remaining();
      return switch (name) {
        case ZSTD -> compressZstd(in, from, length);
        case SNAPPY -> {
          byte[] out = new byte[Snappy.maxCompressedLength(length)];
          yield BytesInput.from(out, 0, Snappy.compress(in, from, length, out, 0));
        }
        case LZ4_RAW -> {
          Lz4Compressor lz4 = new Lz4Compressor();
          byte[] out = new byte[lz4.maxCompressedLength(length)];
          yield BytesInput.from(out, 0, lz4.compress(in, from, length, out, 0, out.length));
        }
        case GZIP -> {
          ByteArrayOutputStream out = new ByteArrayOutputStream();
          try (OutputStream gzip = new GZIPOutputStream(out, 8192)) {
            gzip.write(in, from, length);
          }
          yield BytesInput.from(out.toByteArray());
        }
        default -> throw createUnsupportedException();
      };
    }

    @Override
    public BytesInput decompress(BytesInput input, int size) throws IOException {
      if (name == CompressionCodecName.UNCOMPRESSED) {
        return input;
      }
      if (size < 0 || size > input.size() * MAX_EXPANSION) {
        throw new IOException("a page of " + input.size() + " bytes claims to hold " + size);
      }
      byte[] out = new byte[size];
      decompressFully(toHeapBuffer(input), out, 0, size);
      return BytesInput.from(out);
    }

    @Override
    public void decompress(ByteBuffer input, int length, ByteBuffer output, int size)
        throws IOException {
      BytesInput page = BytesInput.from(input.slice(input.position(), length));
      if (name != CompressionCodecName.UNCOMPRESSED && output.hasArray()) {
        int at = output.position();
        output.position(at + size); // Throws if the output is too small.
        decompressFully(toHeapBuffer(page), output.array(), output.arrayOffset() + at, size);
      } else {
        output.put(toHeapBuffer(decompress(page, size)));
      }
      input.position(input.position() + length);
    }

    private void decompressFully(ByteBuffer page, byte[] out, int at, int size) throws IOException {
      if (size > 0 && decompressInto(page, out, at, size) != size) {
        throw new IOException("a page does not decompress to the " + size + " bytes in its header");
      }
    }

    private int decompressInto(ByteBuffer page, byte[] out, int at, int size) throws IOException {
      byte[] in = page.array();
      int from = page.arrayOffset() + page.position();
      int length = page.remaining();
      return switch (name) {
        case ZSTD -> decompressZstd(in, from, length, out, at, size);
        // Snappy's native code trusts the length in the data, and would write past the array.
        case SNAPPY ->
            Snappy.uncompressedLength(in, from, length) == size
                ? Snappy.uncompress(in, from, length, out, at)
                : -1;
        case LZ4_RAW -> new Lz4Decompressor().decompress(in, from, length, out, at, size);
        case GZIP -> {
          try (InputStream gzip =
              new GZIPInputStream(new ByteArrayInputStream(in, from, length), 8192)) {
            int count = gzip.readNBytes(out, at, size);
            yield gzip.read() < 0 ? count : -1; // Reaching the end checks gzip's own checksum.
          }
        }
        default -> throw createUnsupportedException();
      };
    }

    private BytesInput compressZstd(byte[] in, int from, int length) {
      ZstdCompressor pooled =
          Objects.requireNonNullElseGet(COMPRESSORS.poll(), ZstdCompressor::new);
      try {
        int maxLength = Math.toIntExact(Zstd.compressBound(length));
        byte[] out = maxLength <= pooled.buffer.length ? pooled.buffer : new byte[maxLength];
        pooled.context.setLevel(zstdLevel);
        int size = pooled.context.compressByteArray(out, 0, out.length, in, from, length);
        return BytesInput.from(Arrays.copyOf(out, size));
      } finally {
        COMPRESSORS.add(pooled);
      }
    }

    private static int decompressZstd(
        byte[] in, int from, int length, byte[] out, int at, int size) {
      ZstdDecompressCtx context =
          Objects.requireNonNullElseGet(DECOMPRESSORS.poll(), ZstdDecompressCtx::new);
      try {
        return context.decompressByteArray(out, at, size, in, from, length);
      } finally {
        DECOMPRESSORS.add(context);
      }
    }

    @SuppressWarnings("deprecation") // Its replacement is for buffers that must be released.
    private static ByteBuffer toHeapBuffer(BytesInput input) throws IOException {
      ByteBuffer buffer = input.toByteBuffer();
      return buffer.hasArray()
          ? buffer
          : ByteBuffer.allocate(buffer.remaining()).put(buffer.duplicate()).flip();
    }

    private GivewayException createUnsupportedException() {
      return GivewayException.refused(
          "The Parquet codec "
              + name
              + " is not supported. Use gzip, snappy, zstd, lz4_raw or uncompressed.");
    }

    @Override
    public CompressionCodecName getCodecName() {
      return name;
    }

    @Override
    public void release() {}
  }
}
