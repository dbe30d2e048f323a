import org.springframework.aop.framework.ProxyFactory;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.interceptor.TransactionInterceptor;

/** An application's bean with one transactional method, whose body is the job's steps from begin to commit. */
public class Service {
    @Transactional
    public void run(Runnable body) {
        body.run();
    }

    /** The subclass proxy and the interceptor that Spring Boot would put around it. */
    static Service proxied(TransactionManager manager) {
        ProxyFactory factory = new ProxyFactory(new Service());
        factory.setProxyTargetClass(true);
        factory.addAdvice(new TransactionInterceptor(manager, new AnnotationTransactionAttributeSource()));
        return (Service) factory.getProxy();
    }
}
