// Asks Weka's J48 for its trees.
//
//   java -cp weka.jar Oracle.java LIST
//
// Each line of LIST is the path of an ARFF file whose last attribute is the class. For each, this
// prints words separated by white space:
//   the counts of columns and rows; for each column its count of labels, 0 if it is numeric; the
//   rows, with NaN for missing;
//   then, pruned and unpruned: the nodes depth first, each as "test COLUMN THRESHOLD" or as
//   "leaf CLASS WEIGHT"; "end"; and the class given to each row, and to a copy of it that lacks
//   every third value.

import java.io.FileReader;
import java.nio.file.Files;
import java.nio.file.Path;
import weka.classifiers.trees.j48.C45Split;
import weka.classifiers.trees.j48.ClassifierSplitModel;
import weka.classifiers.trees.j48.ClassifierTree;
import weka.classifiers.trees.J48;
import weka.core.Instance;
import weka.core.Instances;

class Oracle {
    static final StringBuilder out = new StringBuilder();

    static void print(Object... words) {
        for (Object word : words) {
            out.append(word).append(' ');
        }
    }

    // J48 prints its thresholds rounded, so they are read from its fields.
    static Object field(Class<?> type, Object owner, String name) throws Exception {
        var field = type.getDeclaredField(name);
        field.setAccessible(true);
        return field.get(owner);
    }

    static void printNode(ClassifierTree node, int emptyClass) throws Exception {
        var model = (ClassifierSplitModel) field(ClassifierTree.class, node, "m_localModel");
        var weights = model.distribution();
        if ((Boolean) field(ClassifierTree.class, node, "m_isLeaf")) {
            print("leaf", weights.total() > 0 ? weights.maxClass() : emptyClass, weights.total());
            return;
        }
        print("test", ((C45Split) model).attIndex(), field(C45Split.class, model, "m_splitPoint"));
        var children = (ClassifierTree[]) field(ClassifierTree.class, node, "m_sons");
        for (int branch = 0; branch < children.length; branch++) {
            printNode(children[branch], weights.maxClass(branch));
        }
    }

    static void printTree(Instances table, boolean unpruned) throws Exception {
        J48 j48 = new J48();
        j48.setUnpruned(unpruned);
        j48.buildClassifier(table);
        printNode((ClassifierTree) field(J48.class, j48, "m_root"), 0);
        print("end");
        for (int row = 0; row < table.numInstances(); row++) {
            Instance holed = (Instance) table.instance(row).copy();
            for (int column = row % 3; column < table.numAttributes(); column += 3) {
                holed.setMissing(column);
            }
            print((int) j48.classifyInstance(table.instance(row)));
            print((int) j48.classifyInstance(holed));
        }
    }

    public static void main(String[] arguments) throws Exception {
        for (String path : Files.readAllLines(Path.of(arguments[0]))) {
            Instances table;
            try (var reader = new FileReader(path)) {
                table = new Instances(reader);
            }
            table.setClassIndex(table.numAttributes() - 1);
            print(table.numAttributes(), table.numInstances());
            for (int column = 0; column < table.numAttributes(); column++) {
                print(table.attribute(column).numValues());
            }
            for (int row = 0; row < table.numInstances(); row++) {
                for (double value : table.instance(row).toDoubleArray()) {
                    print(value);
                }
            }
            printTree(table, false);
            printTree(table, true);
        }
        System.out.println(out);
    }
}
