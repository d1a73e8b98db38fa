import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/**
 * Hadoop's classic natural-sort job: the mapper makes the clicks the key, the shuffle orders them,
 * and the stock reducer writes each key with each of its values.
 *
 * <p>Usage: {@code OneSort [-D name=value]... INPUT... OUTPUT_DIR}. Beside Hadoop's own settings
 * it takes onesort.key and onesort.value (columns from 1), onesort.key.type (int or text) and
 * onesort.reverse.
 */
public final class OneSort extends Configured implements Tool {
  private abstract static class ColumnMapper<K> extends Mapper<LongWritable, Text, K, Text> {
    private final Text value = new Text();
    private int keyColumn;
    private int valueColumn;

    abstract K parseKey(String field);

    @Override
    protected void setup(Context context) {
      keyColumn = context.getConfiguration().getInt("onesort.key", 2);
      valueColumn = context.getConfiguration().getInt("onesort.value", keyColumn == 1 ? 2 : 1);
    }

    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      String[] fields = line.toString().split("\t", -1);
      value.set(fields[valueColumn - 1]);
      context.write(parseKey(fields[keyColumn - 1]), value);
    }
  }

  private static final class IntMapper extends ColumnMapper<IntWritable> {
    private final IntWritable key = new IntWritable();

    @Override
    IntWritable parseKey(String field) {
      key.set(Integer.parseInt(field));
      return key;
    }
  }

  private static final class TextMapper extends ColumnMapper<Text> {
    private final Text key = new Text();

    @Override
    Text parseKey(String field) {
      key.set(field);
      return key;
    }
  }

  private static final class FallingInts extends IntWritable.Comparator {
    @Override
    public int compare(byte[] a, int aStart, int aLength, byte[] b, int bStart, int bLength) {
      return super.compare(b, bStart, bLength, a, aStart, aLength);
    }
  }

  private static final class FallingTexts extends Text.Comparator {
    @Override
    public int compare(byte[] a, int aStart, int aLength, byte[] b, int bStart, int bLength) {
      return super.compare(b, bStart, bLength, a, aStart, aLength);
    }
  }

  @Override
  public int run(String[] args) throws IOException, InterruptedException, ClassNotFoundException {
    if (args.length < 2) {
      System.err.println("usage: OneSort [-D name=value]... INPUT... OUTPUT_DIR");
      return 2;
    }
    Configuration conf = getConf();
    boolean text = "text".equals(conf.get("onesort.key.type"));
    Job job = Job.getInstance(conf, "OneSort");
    job.setJarByClass(OneSort.class);
    job.setMapperClass(text ? TextMapper.class : IntMapper.class);
    job.setOutputKeyClass(text ? Text.class : IntWritable.class);
    job.setOutputValueClass(Text.class);
    if (conf.getBoolean("onesort.reverse", false)) {
      job.setSortComparatorClass(text ? FallingTexts.class : FallingInts.class);
    }
    for (int i = 0; i < args.length - 1; i++) {
      FileInputFormat.addInputPath(job, new Path(args[i]));
    }
    FileOutputFormat.setOutputPath(job, new Path(args[args.length - 1]));
    return job.waitForCompletion(true) ? 0 : 2;
  }

  public static void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(new OneSort(), args));
  }
}
