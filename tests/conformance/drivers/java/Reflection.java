import java.lang.reflect.Method;
import java.util.List;

/** Calls methods that are hidden, or that only some versions of a library have. */
final class Reflection {
    private Reflection() {}

    static Object call(Object target, String name, List<Class<?>> parameters, Object... arguments) {
        try {
            Method method = find(target.getClass(), name, parameters.toArray(Class<?>[]::new));
            method.setAccessible(true);
            return method.invoke(target, arguments);
        } catch (ReflectiveOperationException error) {
            throw new IllegalStateException("calling " + name, error);
        }
    }

    private static Method find(Class<?> type, String name, Class<?>[] parameters) throws NoSuchMethodException {
        try {
            return type.getDeclaredMethod(name, parameters);
        } catch (NoSuchMethodException error) {
            if (type.getSuperclass() == null) {
                throw error;
            }
            return find(type.getSuperclass(), name, parameters);
        }
    }
}
