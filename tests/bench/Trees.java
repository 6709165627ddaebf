// Times J48 on the tables that trees.c wrote. Only fitting is timed, and the best of several runs
// counts, so that the compiler has warmed up.

import java.io.BufferedReader;
import java.io.FileReader;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import weka.classifiers.trees.J48;
import weka.core.FastVector;
import weka.core.Instance;
import weka.core.Instances;

class Trees {
    // Nanoseconds of this thread's work, which leaves out the garbage collector's.
    static long now() {
        return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    }

    static Instances read(String folder, String name) throws Exception {
        try (var reader = new BufferedReader(new FileReader(folder + "/" + name + ".arff"))) {
            return new Instances(reader);
        }
    }

    // The first four columns are features, and each of the others is one state's votes.
    static List<Instances> byState(Instances all) {
        var tables = new ArrayList<Instances>();
        var columns = new FastVector();
        for (int column = 0; column < 5; column++) {
            columns.addElement(all.attribute(column).copy());
        }
        for (int state = 4; state < all.numAttributes(); state++) {
            var table = new Instances("state", columns, all.numInstances());
            for (int row = 0; row < all.numInstances(); row++) {
                Instance x = all.instance(row);
                double[] values = {x.value(0), x.value(1), x.value(2), x.value(3), x.value(state)};
                table.add(new Instance(1, values));
            }
            tables.add(table);
        }
        return tables;
    }

    static void time(String name, List<Instances> tables, boolean unpruned, int runs)
            throws Exception {
        double best = Double.POSITIVE_INFINITY;
        int nodes = 0;
        for (int run = 0; run < runs; run++) {
            long start = now();
            nodes = 0;
            for (Instances table : tables) {
                J48 j48 = new J48();
                j48.setUnpruned(unpruned);
                table.setClassIndex(table.numAttributes() - 1);
                j48.buildClassifier(table);
                nodes += (int) j48.measureTreeSize();
            }
            best = Math.min(best, (now() - start) / 1e9);
        }
        System.out.printf(java.util.Locale.ROOT, "%s %f %d%n", name, best, nodes);
    }

    public static void main(String[] arguments) throws Exception {
        time("states", byState(read(arguments[0], "states")), true, 6);
        for (String name : List.of("rows", "rows-missing")) {
            time(name, List.of(read(arguments[0], name)), false, 2);
        }
    }
}
